indexing: true

indexing: false
settingsWave: 0

# A baseline holds no notes, so the rules that give only notes are raised.
version: 1
rules: {external-need: warning, missing-namespace: warning, missing-sync-wave: warning, unawaited-producer: warning}
units: [{name: reading-room, paths: [manifests/named], namespace: reading}]

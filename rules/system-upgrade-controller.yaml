version: 1
name: system-upgrade-controller
tools:
  - images: [system-upgrade-controller]
    commands: [{background: true, makes: [{state: served, group: upgrade.cattle.io, kind: Plan}]}]

version: 1
name: the Vault agent injector
injector:
  pod: ["metadata.annotations[vault.hashicorp.com/agent-inject]"]
  unless-pod: ["metadata.annotations[vault.hashicorp.com/agent-pre-populate-only]",
    "metadata.annotations.~=vault.hashicorp.com/agent-enable-quit|vault.hashicorp.com/agent-share-process-namespace"]
  advice: 'Give its pods the annotation `vault.hashicorp.com/agent-pre-populate-only: "true"`.'

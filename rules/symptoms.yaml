# What to do about a stuck Application. The first entry with a fitting message counts, so causes come before effects.
version: 1
name: symptoms
symptoms:
  - see: A Job's pod stays Running
    rules: [job-never-ends, connection-blocked]
    step: Make its sidecar a native sidecar, or open the NetworkPolicy that blocks it.
  - see: A workload gets no pods
    messages: ['is forbidden: violates PodSecurity', exceeded quota]
    rules: [pod-refused]
    step: Change the pod, or the policy or quota that refuses it.
  - see: The application controller's pod shows `secret "argocd-redis" not found`
    rules: [controller-missing-secret, controller-lockout, missing-argocd-secret, producer-cut-off]
    step: Use kubectl to create the Secret, or to apply the resource that creates it. If you roll back instead, delete the stuck pod afterwards.
  - see: '`observed deployment generation less than desired generation`'
    messages: [observed deployment generation less than]
    rules: [stale-health, cluster-controller-behind, restart-during-sync]
    step: For `stale-health`, hard-refresh the Application and then restart the application controller. Otherwise, check kube-controller-manager.
  - see: An Application is Progressing or Degraded although the workload is healthy
    rules: [stale-health, status-in-git, shared-resource, broken-sharding]
    step: Hard-refresh the Application and then restart the application controller.
  - see: Applications stay at Refreshing
    rules: [shard-unclaimed, broken-sharding, known-defect]
    step: Scale the application controller down until its shard claims expire, and then up again. Upgrade to v3.0.0 or later.
  - see: A RollingSync stays at Pending or Waiting
    rules: [rollout-stuck-pending, known-defect, rolling-sync-steps, rolling-sync-disabled]
    step: Sync the stuck Application again. Upgrade to v2.14.3 or later.
  - see: '`The Kubernetes API could not find …`'
    messages: [The Kubernetes API could not find, no matches for kind]
    rules: [kind-not-served, missing-crd, version-not-served]
    step: Set `SkipDryRunOnMissingResource=true` and a later sync wave on the resource, add the missing CRD, or use another `apiVersion`.
  - see: '`… is not permitted in project …`'
    messages: [is not permitted in project, do not match any of the allowed destinations]
    rules: [project-refuses]
    step: Permit the source, destination or resource in the AppProject.
  - see: '`duplicate entries for key`'
    messages: [duplicate entries for key]
    rules: [repeated-list-key]
    step: Remove one of the two list items.
  - see: '`configmap "argocd-cm" not found`, or every login has expired'
    messages: [configmap "argocd-cm" not found]
    rules: [argocd-settings-hidden, argocd-secret-replaced]
    step: Restore the ConfigMap's `app.kubernetes.io/part-of` label with kubectl, or stop syncing `argocd-secret` with `Replace=true`.
  - see: An Application keeps switching between Synced and OutOfSync
    rules: [replicas-contested, secret-regenerated]
    step: Remove the changing field from Git, or ignore differences in it.
  - see: '`failed calling webhook`'
    messages: [failed calling webhook]
    rules: [webhook-not-ready]
    step: Put the workload that serves the webhook in an earlier sync wave.
  - see: '`field is immutable`'
    messages: [field is immutable, spec is immutable, updates to statefulset spec for fields other than]
    rules: [immutable-field-changed, leftover-hook]
    step: Undo the change. Only if the resource holds no data, rename it or set `Force=true,Replace=true`, which both delete it.
  - see: '`auto-sync will wipe out all resources`'
    messages: [will wipe out all resources]
    rules: [emptied-application]
    step: Find out why the source is empty before you set `allowEmpty`.
  - see: '`metadata.annotations: Too long`'
    messages: ['annotations: Too long']
    rules: [crd-too-large, object-too-large]
    step: Set `ServerSideApply=true`.
  - see: '`app path does not exist`'
    messages: [app path does not exist]
    rules: [missing-source-path]
    step: Correct the Application's source path.
  - see: SharedResourceWarning or RepeatedResourceWarning
    messages: [is part of applications, appeared * times among]
    rules: [shared-resource, duplicate-resource]
    step: Keep only one copy of the resource.
  - see: A pod shows `secret "…" not found`, or the same for a ConfigMap or a key
    messages: [secret "*" not found, configmap "*" not found, couldn't find key]
    rules: [need-in-later-wave, dangling-reference, external-need]
    step: Create what is missing, or find out why the resource that should create it has not.
  - see: A pod shows `ImagePullBackOff`
    messages: [ImagePullBackOff, ErrImagePull]
    step: Correct the image's name or tag, or its pull Secret.
  - see: A pod shows `CrashLoopBackOff`, or has exited with an error
    messages: [CrashLoopBackOff, exited with code]
    step: Read its log with `kubectl logs --previous`.
  - see: A pod is `Unschedulable`
    messages: [Unschedulable]
    rules: [single-node-claim]
    step: Give it a node and volumes that fit, or lower what it asks for.
  - see: '`field not declared in schema`, or `… is invalid`'
    messages: [field not declared in schema, ' is invalid', cannot unmarshal]
    rules: [invalid-resource]
    step: Correct the field that the message names.
  - see: '`namespaces "…" not found`'
    messages: [namespaces "*" not found]
    rules: [missing-namespace]
    step: Add a Namespace manifest, or `CreateNamespace=true`.
  - see: '`failed to generate manifest`'
    messages: [ailed to generate manifest]
    rules: [invalid-source, invalid-application]
    step: Run `wavelint lint` on the repository to see why the source does not build.
  - see: '`waiting for healthy state of …`'
    messages: [waiting for healthy state of]
    rules: [waiting-on-later-wave, need-in-later-wave, need-in-later-application, gate-never-opens, dependency-cycle]
    step: Terminate the sync operation, because it blocks the commit with the fix. Fix the order and sync again.
  - see: '`waiting for completion of hook …`'
    messages: [waiting for completion of hook]
    rules: [waiting-on-later-wave, need-in-later-phase, job-ttl-race]
    step: Terminate the sync operation, fix the order and sync again. The hook may have to move to another phase.
  - see: '`waiting for deletion of …`'
    messages: [waiting for deletion of]
    rules: [prune-blocked, hook-deleted-in-use]
    step: Remove the pod that still uses the PersistentVolumeClaim.

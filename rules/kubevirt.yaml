version: 1
name: KubeVirt's operators
# Each operator registers the other kinds only once its own object is there.
kinds:
  - group: kubevirt.io
    kinds: [KubeVirt]
    makes:
      - {state: served, group: kubevirt.io, kind: VirtualMachine}
      - {state: served, group: kubevirt.io, kind: VirtualMachineInstance}
      - {state: served, group: instancetype.kubevirt.io, kind: "*"}
  - group: cdi.kubevirt.io
    kinds: [CDI]
    makes:
      - {state: served, group: cdi.kubevirt.io, kind: DataVolume}
      - {state: served, group: cdi.kubevirt.io, kind: DataSource}
      - {state: served, group: cdi.kubevirt.io, kind: DataImportCron}

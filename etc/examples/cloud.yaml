# 250 hosts in ten racks and two zones, with a storage pool for each zone.
aggregates:
  - {names: [east, west], kind: zone}
  - {names: "rack[01-10]", kind: rack}

providers:
  - &compute
    names: "r01-cn[01-30]"
    aggregates: [rack01, east]
    inventories:
      VCPU: {total: 64, allocation_ratio: 4.0}
      MEMORY_MB: {total: 512GiB, reserved: 16GiB}
  - {<<: *compute, names: "r02-cn[01-30]", aggregates: [rack02, east]}
  - {<<: *compute, names: "r03-cn[01-30]", aggregates: [rack03, east]}
  - {<<: *compute, names: "r04-cn[01-30]", aggregates: [rack04, east]}
  - {<<: *compute, names: "r06-cn[01-30]", aggregates: [rack06, west]}
  - {<<: *compute, names: "r07-cn[01-30]", aggregates: [rack07, west]}
  - {<<: *compute, names: "r08-cn[01-30]", aggregates: [rack08, west]}
  - {<<: *compute, names: "r09-cn[01-30]", aggregates: [rack09, west]}

  - &gpu
    names: "r05-gpu[1-5]"
    aggregates: [rack05, east]
    traits: [CUSTOM_GPU_HOST]
    inventories: {VCPU: 96, MEMORY_MB: 1TiB}
    children:
      - {names: "card[0-3]", inventories: {PGPU: 1}, traits: [CUSTOM_H100]}
  - {<<: *gpu, names: "r10-gpu[1-5]", aggregates: [rack10, west]}

  - &pool
    name: ceph-east
    aggregates: [east]
    traits: [MISC_SHARES_VIA_AGGREGATE]
    inventories: {DISK_GB: 400TiB}
  - {<<: *pool, name: ceph-west, aggregates: [west]}

  - select: {member_of: ["in:rack04,rack09"]}
    traits: [CUSTOM_GEN5]

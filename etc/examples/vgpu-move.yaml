# Move a host's VGPU to one child provider for each card. Running instances move along.
#   placement apply --dry-run vgpu-move.yaml
providers:
  - name: cn1
    inventories: {VGPU: null}
    children:
      - {name: cn1_gpu0, inventories: {VGPU: 4}}
      - {name: cn1_gpu1, inventories: {VGPU: 4}}

#!/bin/sh
# Report a resource of your own, whose amount is in a file, and share it with two hosts.
#   placement apply --every 60 --exec './report-magic.sh /var/lib/magic/count'
set -eu
count=$(cat "$1")
cat <<END
providers:
  - name: magic
    inventories:
      CUSTOM_MAGIC: {total: $count}
    shares_with: [cn1, cn2]
END

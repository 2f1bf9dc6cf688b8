# Merge this into your own prometheus.yml. Relative paths start at that file's folder.

rule_files:
  - placement.rules.yml

scrape_configs:
  - job_name: placement
    # Each scrape counts every saved flavor anew.
    scrape_interval: 1m
    scrape_timeout: 30s
    # From: placement token create prometheus --role placement_monitor
    authorization:
      credentials_file: placement.token
    static_configs:
      # List every API host, not the load balancer: each has its own counters.
      - targets: ["127.0.0.1:8778"]

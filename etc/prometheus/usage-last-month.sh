#!/bin/sh
# Usage: usage-last-month.sh http://prometheus:9090
set -eu
first=$(date -u +%Y-%m-01)
start=$(date -u -d "$first -1 month" +%s)
end=$(date -u -d "$first" +%s)
used='max by (project_id, resource_class) (placement_project_used)'
# Twelve samples make an hour.
promtool query instant --time=$((end - 1)) "$1" "sum_over_time(${used}[$((end - start))s:5m]) / 12"

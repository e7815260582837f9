# shellcheck shell=bash disable=SC2034 # leave-interfaces uses the variables
# Flatcar's default for systemd-networkd matches every interface. One that matches no file is left alone.

manager_unit=systemd-networkd.service
manager_config=/etc/systemd/network/zz-default.network.d/50-kube-aws.conf

manage_only() { printf '[Match]\nMACAddress=%s\n' "$1"; }

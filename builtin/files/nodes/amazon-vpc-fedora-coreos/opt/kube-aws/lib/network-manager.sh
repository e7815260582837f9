# shellcheck shell=bash disable=SC2034 # leave-interfaces uses the variables
# Fedora CoreOS has NetworkManager, which by default runs DHCP on every wired interface.

manager_unit=NetworkManager.service
manager_config=/etc/NetworkManager/conf.d/50-kube-aws.conf

manage_only() { printf '[keyfile]\nunmanaged-devices=interface-name:*,except:interface-name:lo,except:mac:%s\n' "$1"; }

# Pods with addresses of the VPC, from subnets of their own in a second range, on both operating systems.
clusterName: routed
region: eu-south-1
amiId: ami-0123456789abcdef0
kubernetesVersion: v1.36.3
secondaryVpcCIDRs: [100.64.0.0/16]
subnets:
  - {name: nodes-a, availabilityZone: eu-south-1a, instanceCIDR: 10.0.0.0/24}
  - {name: nodes-b, availabilityZone: eu-south-1b, instanceCIDR: 10.0.1.0/24}
  - {name: pods-a, availabilityZone: eu-south-1a, instanceCIDR: 100.64.0.0/18, private: true, egress: none}
  - {name: pods-b, availabilityZone: eu-south-1b, instanceCIDR: 100.64.64.0/18, private: true, egress: none}
kubernetes:
  networking:
    plugin: amazon-vpc
    podSubnets: [{name: pods-a}, {name: pods-b}]
worker:
  nodePools:
    - name: general
    - {name: fedora, os: fedora-coreos, amiId: ami-0fedcba9876543210, keyName: operators}

# Turns a reply to DescribeInstanceTypes, as xml_json prints it, into the kubelet's limit on pods.
# kube-aws's checks of the subnets' room work out the same, in core/shared/vpccni.

# The agent uses only the default network card. With subnets for pods, it also leaves out the primary interface.
def interfaces:
  .defaultNetworkCardIndex as $default
  | (first(.networkCards[]? | select(.networkCardIndex == $default)) // .).maximumNetworkInterfaces | tonumber
  | if env.POD_SUBNETS == "true" then . - 1 else . end;

def takes_prefixes: env.PREFIX_DELEGATION == "true" and (.hypervisor == "nitro" or .bareMetal == "true");

# Each interface keeps one address for itself.
def addresses:
  (.networkInfo | interfaces * ((.ipv4AddressesPerInterface | tonumber) - 1)) * if takes_prefixes then 16 else 1 end;

def cap: if (.vCpuInfo.defaultVCpus | tonumber) > 30 then 250 else 110 end;

.DescribeInstanceTypesResponse.instanceTypeSet[0] | [addresses + (env.HOST_PODS | tonumber), cap] | min

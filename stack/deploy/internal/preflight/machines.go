package preflight

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/internal/inventory"
)

// nvidiaGPU is the resource that NVIDIA's device plugin offers.
const nvidiaGPU = "nvidia.com/gpu"

// Machines returns the most that a node of each instance type can have. It leaves out a resource that it cannot tell,
// such as the GPUs of a type that has some, since a device plugin may share each among several pods.
// With amazon-vpc, it also says how many pods a worker can run.
func Machines(
	ctx context.Context, session *awsapi.Session, meta *stack.Metadata, names []string,
) (map[string]inventory.Resources, error) {
	infos, err := describeInstanceTypes(ctx, ec2.NewFromConfig(session.Config), names)
	if err != nil {
		return nil, fmt.Errorf("could not read the sizes of the instance types: %w", err)
	}
	machines := map[string]inventory.Resources{}
	for _, info := range infos {
		capacity := inventory.Resources{}
		if info.VCpuInfo != nil {
			capacity[inventory.CPU] = inventory.Quantity(aws.ToInt32(info.VCpuInfo.DefaultVCpus))
		}
		if info.MemoryInfo != nil {
			capacity[inventory.Memory] = inventory.Quantity(aws.ToInt64(info.MemoryInfo.SizeInMiB) << 20)
		}
		if info.GpuInfo == nil {
			capacity[nvidiaGPU] = 0
		}
		if meta.AmazonVPC != nil && info.NetworkInfo != nil {
			pods := meta.AmazonVPC.Settings().MaxPods(limitsOf(info), vpccni.WorkerHostPods)
			capacity[inventory.Pods] = inventory.Quantity(pods)
		}
		machines[string(info.InstanceType)] = capacity
	}
	return machines, nil
}

package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	"kube-aws/stack/deploy/internal/awsapi"
)

// defaultVPCQuota holds for an account that has not asked for more.
const defaultVPCQuota = 5

// quotaPatience bounds the wait for Service Quotas, which a closed network may not reach.
const quotaPatience = 20 * time.Second

// readQuota asks Service Quotas.
func (c *checker) readQuota(ctx context.Context, service, code string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, quotaPatience)
	defer cancel()
	request := &servicequotas.GetServiceQuotaInput{ServiceCode: &service, QuotaCode: &code}
	out, err := servicequotas.NewFromConfig(c.session.Config).GetServiceQuota(ctx, request)
	if err != nil {
		return 0, err
	} else if out.Quota == nil || out.Quota.Value == nil {
		return 0, fmt.Errorf("AWS gives no value for the quota %s", code)
	}
	return int(*out.Quota.Value), nil
}

// addressQuota counts addresses from Amazon's pool alone: those that an account brought are not limited.
func (c *checker) addressQuota(ctx context.Context) error {
	needed := 0
	for _, address := range c.template.added("AWS::EC2::EIP") {
		if address.Properties["PublicIpv4Pool"] == nil && address.Properties["IpamPoolId"] == nil {
			needed++
		}
	}
	if needed == 0 {
		return nil
	}
	quota, err := readAddressQuota(ctx, c.ec2)
	if err != nil {
		return err
	}
	out, err := c.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})
	if err != nil {
		return err
	}
	used := 0
	for _, address := range out.Addresses {
		if cmp.Or(aws.ToString(address.PublicIpv4Pool), "amazon") == "amazon" && address.ServiceManaged == "" {
			used++
		}
	}
	report := c.problem
	if used > quota { // AWS evidently enforces another quota than it reports
		report = c.warn
	}
	if used+needed > quota {
		report("the stack needs %d more Elastic IPs, and this account already uses %d of its %d in %s. "+
			`Release some, raise the quota "EC2-VPC Elastic IPs", `+
			"or give the private subnets a natGateway.eipAllocationId", needed, used, quota, c.Metadata.Region)
	}
	return nil
}

func readAddressQuota(ctx context.Context, client *ec2.Client) (int, error) {
	const name = "vpc-max-elastic-ips"
	out, err := client.DescribeAccountAttributes(ctx, &ec2.DescribeAccountAttributesInput{})
	if err != nil {
		return 0, err
	}
	for _, attribute := range out.AccountAttributes {
		if aws.ToString(attribute.AttributeName) == name && len(attribute.AttributeValues) > 0 {
			return strconv.Atoi(aws.ToString(attribute.AttributeValues[0].AttributeValue))
		}
	}
	return 0, errors.New("EC2 does not report " + name)
}

// vpcQuota is quiet about an account with more VPCs than the default allows, which has evidently raised it.
func (c *checker) vpcQuota(ctx context.Context) error {
	if len(c.template.added("AWS::EC2::VPC")) == 0 {
		return nil
	}
	vpcs, err := awsapi.AllEC2(ctx, c.ec2.DescribeVpcs,
		func(token *string) *ec2.DescribeVpcsInput { return &ec2.DescribeVpcsInput{NextToken: token} },
		func(out *ec2.DescribeVpcsOutput) ([]types.Vpc, *string) { return out.Vpcs, out.NextToken })
	// One that another account shares counts against its owner.
	vpcs = slices.DeleteFunc(vpcs, func(vpc types.Vpc) bool { return aws.ToString(vpc.OwnerId) != c.session.Account })
	if len(vpcs) == defaultVPCQuota {
		c.warn("this account has %d VPCs in %s, which is all that AWS allows by default. "+
			`The stack cannot make another unless the quota "VPCs per Region" was raised`, len(vpcs), c.Metadata.Region)
	}
	return err
}

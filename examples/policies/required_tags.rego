# What costs money says who owns it.
package main

required_tags := {"Owner", "Environment"}

tagged_kinds := {"ec2:instance", "ec2:natgateway", "ec2:vpc", "elasticloadbalancing:loadbalancer", "rds:cluster", "rds:db", "s3:bucket"}

deny contains {"msg": msg, "resource": resource} if {
	some resource in input.resources
	resource.kind in tagged_kinds
	missing := required_tags - object.keys(resource.tags)
	count(missing) > 0
	msg := sprintf("%s lacks the tags %s", [resource.id, concat(", ", sort(missing))])
}

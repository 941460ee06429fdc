# Machines and databases are of these families, whatever launches or changes them.
package admission

allowed_families := ["t3.", "t4g.", "m7i.", "db.t3.", "db.t4g.", "db.m7g.", "db.serverless"]

type_members := {"ec2:instance": "InstanceType", "rds:db": "DBInstanceClass"}

deny contains msg if {
	some change in input.changes
	member := type_members[change.kind]
	chosen := change.after.details[member]
	not change.before.details[member] == chosen
	not strings.any_prefix_match(chosen, allowed_families)
	msg := sprintf("the type %s is not allowed", [chosen])
}

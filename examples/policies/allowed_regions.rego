# Nothing is made outside these regions. What belongs to the whole account, as a role does, is in the region "global".
package admission

allowed_regions := {"eu-central-1", "eu-west-1", "global"}

deny contains msg if {
	some change in input.changes
	change.verb == "created"
	not change.after.region in allowed_regions
	msg := sprintf("the region %s is not allowed", [change.after.region])
}

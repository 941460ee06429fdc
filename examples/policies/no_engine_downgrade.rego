# A database's engine never goes back to an earlier version, at once or in its next maintenance window.
package admission

version_numbers(version) := [to_number(part) | some part in regex.find_n(`[0-9]+`, version, -1)]

coming_version(details) := object.get(details, ["PendingModifiedValues", "EngineVersion"], details.EngineVersion)

deny contains msg if {
	some change in input.changes
	change.kind in {"rds:cluster", "rds:db"}
	before := change.before.details.EngineVersion
	after := coming_version(change.after.details)
	version_numbers(after) < version_numbers(before)
	msg := sprintf("%s would go back from %s to %s", [change.id, before, after])
}

# Volumes, databases and file systems are encrypted.
package main

encryption_flags := {
	"ec2:volume": "Encrypted",
	"elasticfilesystem:file-system": "Encrypted",
	"rds:cluster": "StorageEncrypted",
	"rds:db": "StorageEncrypted",
}

deny contains {"msg": msg, "resource": resource} if {
	some resource in input.resources
	flag := encryption_flags[resource.kind]
	not resource.details[flag]
	msg := sprintf("%s is not encrypted", [resource.id])
}

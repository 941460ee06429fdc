# Strangers are meant to reach only HTTP and HTTPS.
package main

warn contains {"msg": msg, "resource": resource} if {
	some resource in input.resources
	some exposure in resource.exposed
	exposure.is_wide
	exposure.through == null
	some ports in exposure.ports
	not ports.text in {"tcp/80", "tcp/443"}
	msg := sprintf("%s is open to the internet on %s", [resource.id, ports.text])
}

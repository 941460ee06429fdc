locals { key = "q1x9z-local" }
inputs = { password = "q1x9z-line", other = no_such_function(local.key), third = local.key + 1 }

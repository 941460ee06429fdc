instance_class = "db.m7g.large"

//! A client of a server with every service, and requests that several tests make.

mocklord_testing::fixtures!(mocklord_services::SERVICES);

/// A request for the PostgreSQL instance `app`, with these members added or replaced.
pub fn database(more: Json) -> Json {
    let login = json!({"MasterUsername": "app", "MasterUserPassword": "long-enough"});
    let size = json!({"DBInstanceClass": "db.t3.micro", "AllocatedStorage": 20});
    with(with(with(json!({"DBInstanceIdentifier": "app", "Engine": "postgres"}), login), size), more)
}

/// A request for one instance, with these members added or replaced.
pub fn launch(more: Json) -> Json {
    let image = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";
    with(json!({"ImageId": image, "InstanceType": "t3.micro", "MinCount": 1, "MaxCount": 1}), more)
}

impl Aws {
    pub fn under(conditions: Json) -> Self {
        let aws = Self::start();
        aws.worsen(conditions);
        aws
    }

    pub fn database(&self) -> Json {
        self.ok("DescribeDBInstances", json!({"DBInstanceIdentifier": "app"}))["DBInstances"][0].take()
    }

    pub fn new_instance(&self, more: Json) -> Json {
        self.ok("RunInstances", launch(more))["Instances"][0]["InstanceId"].take()
    }

    pub fn instance_state(&self, id: &Json) -> Json {
        self.ok("DescribeInstances", json!({"InstanceIds": [id]}))["Reservations"][0]["Instances"][0]["State"]["Name"]
            .take()
    }

    pub fn last_call(&self) -> Json {
        self.control("calls.json", "").json()["calls"].as_array().unwrap().last().unwrap().clone()
    }
}

- name: A network with a disk and a database
  hosts: localhost
  gather_facts: false
  tasks:
    - name: VPC
      amazon.aws.ec2_vpc_net: {name: shop, cidr_block: 10.0.0.0/16}
      register: network
    - name: Subnets
      amazon.aws.ec2_vpc_subnet: {vpc_id: "{{ network.vpc.id }}", cidr: "{{ item.cidr }}", az: "{{ item.zone }}"}
      loop: [{cidr: 10.0.1.0/24, zone: us-east-1a}, {cidr: 10.0.2.0/24, zone: us-east-1b}]
      register: subnets
    - name: Security group
      amazon.aws.ec2_security_group:
        name: database
        description: MariaDB from the VPC
        vpc_id: "{{ network.vpc.id }}"
        rules: [{proto: tcp, ports: [3306], cidr_ip: 10.0.0.0/16}]
      register: group
    - name: Volume
      amazon.aws.ec2_vol: {name: archive, zone: us-east-1a, volume_size: 8}
      register: disk
    - name: Snapshot without tags
      amazon.aws.ec2_snapshot: {volume_id: "{{ disk.volume_id }}", last_snapshot_min_age: 60}
    - name: Subnet group
      amazon.aws.rds_subnet_group:
        state: present
        name: shop
        description: Both zones
        subnets: "{{ subnets.results | map(attribute='subnet.id') }}"
    - name: Database
      amazon.aws.rds_instance:
        id: shop
        engine: mariadb
        db_instance_class: db.t3.micro
        allocated_storage: 20
        username: shop
        password: long-enough-1
        db_subnet_group_name: shop
        vpc_security_group_ids: ["{{ group.group_id }}"]
      register: database
    - name: The database has the default storage, and is in the VPC
      ansible.builtin.assert:
        that: [database.storage_type == "gp2", database.db_subnet_group.vpc_id == network.vpc.id]

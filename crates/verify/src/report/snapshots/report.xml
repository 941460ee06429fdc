<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="mocklord" tests="4" skipped="1" failures="1" errors="1">
    <testsuite name="infra" tests="4" skipped="1" errors="1" failures="1">
        <properties>
            <property name="coverage" value="judged 2 of 3 resources, with Terraform 1.15.5 and hashicorp/aws 6.46.0"/>
        </properties>
        <testcase name="upgrades" classname="infra" time="0.250">
            <system-out>nothing changes
</system-out>
        </testcase>
        <testcase name="applies" classname="infra" time="0.250">
            <failure message="1 fault">1 fault
main.tf:6 aws_db_instance.db[0]
main.tf:6 aws_db_instance.db[1]
  InvalidParameterValue: &lt;no&gt; class \u{1b}[2J�\n&apos;db.t9.huge&apos;
  (--skip-rule db-class turns this check off)
</failure>
        </testcase>
        <testcase name="destroys" classname="infra" time="0.250">
            <skipped message="the stack does not apply">the stack does not apply
</skipped>
        </testcase>
        <testcase name="coverage" classname="infra">
            <error message="judged 2 of 3 resources">judged 2 of 3 resources
guessed var.name (main.tf:2): by its type and name
unjudged aws_athena_workgroup.jobs (main.tf:3): Mocklord lacks athena:CreateWorkGroup
assumed data.aws_vpc.shared (main.tf:1, accepted): a VPC
</error>
        </testcase>
    </testsuite>
</testsuites>

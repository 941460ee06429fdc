use serde_json::{Value as Json, json};

use super::review;

const FUNCTION: &str = "arn:aws:lambda:us-east-1:123456789012:function:work";

fn machine(state: &Json) -> Json {
    json!({"StartAt": "A", "States": {"A": state}})
}

fn faults(machine: &Json) -> String {
    review(&machine.to_string(), false).faults.iter().map(|fault| format!("{fault}\n")).collect()
}

#[test]
fn both_languages_are_accepted() {
    let inner =
        |name: &str| json!({"StartAt": name, "States": {name: {"Type": "Pass", "Result": {"a.$": 1}, "End": true}}});
    for state in [
        json!({"Type": "Pass", "Parameters": {"a.$": "States.Format('{}', $.a[0])", "b": [{"c.$": "$$.Task"}]}, "End": true}),
        json!({"Type": "Task", "Resource": FUNCTION, "ResultPath": null, "Retry": [{"ErrorEquals": ["States.ALL"]}], "End": true}),
        json!({"Type": "Wait", "QueryLanguage": "JSONata", "Seconds": "{% $wait %}", "End": true}),
        json!({"Type": "Parallel", "Branches": [inner("B"), inner("C")], "End": true}),
        json!({"Type": "Map", "QueryLanguage": "JSONata", "Items": [1], "ItemProcessor": inner("B"), "End": true}),
        json!({"Type": "Fail", "CausePath": "States.JsonToString($.error)"}),
    ] {
        assert_eq!(faults(&machine(&state)), "", "{state}");
    }
}

#[test]
fn a_fault_names_its_cause_and_its_place() {
    let branch = json!({"StartAt": "B", "States": {"B": {"Type": "Pass", "Next": "A"}}});
    let all = json!({"ErrorEquals": ["States.ALL"]});
    for (state, fault) in [
        (json!({"Type": "Succeed", "End": true}), "Field 'End' is not supported at /States/A"),
        (json!({"Type": "Pass"}), "MISSING_END_STATE"),
        (json!({"Type": "Pass", "Parameters": {"a.$": "a"}, "End": true}), "at /States/A/Parameters/a.$"),
        (json!({"Type": "Pass", "ResultPath": "$.a[*]", "End": true}), "not a Reference Path"),
        (json!({"Type": "Pass", "Output": 1, "End": true}), "only supported for the 'JSONata'"),
        (json!({"Type": "Pass", "QueryLanguage": "JSONata", "Output": "{% 1", "End": true}), "end with %}"),
        (json!({"Type": "Pass", "Assign": {"states": 1}, "End": true}), "RESERVED_VARIABLE_NAME"),
        (json!({"Type": "Wait", "Seconds": "5", "End": true}), "Integer at /States/A/Seconds"),
        (json!({"Type": "Task", "Resource": "work", "End": true}), "not a valid resource ARN"),
        (
            json!({"Type": "Task", "Resource": FUNCTION, "Retry": [all, all], "End": true}),
            "end of list at /States/A/Retry[0]",
        ),
        (
            json!({"Type": "Task", "Resource": "arn:aws:states:::sns:publish", "Parameters": {}, "End": true}),
            "'Message'",
        ),
        (json!({"Type": "Choice", "Choices": [{"StringEquals": "a", "Next": "A"}]}), "[Variable]"),
        (
            json!({"Type": "Parallel", "Branches": [branch], "End": true}),
            "target: A at /States/A/Branches[0]/States/B/Next",
        ),
        (json!({"Type": "Map", "Iterator": machine(&json!({"Type": "Succeed"})), "End": true}), "DUPLICATE_STATE_NAME"),
    ] {
        let faults = faults(&machine(&state));
        assert!(faults.contains(fault), "{state}: {faults}");
    }
}

#[test]
fn an_express_machine_cannot_wait_for_a_job() {
    let task = json!({"Type": "Task", "Resource": "arn:aws:states:::glue:startJobRun.sync", "Parameters": {"JobName": "a"}, "End": true});
    let count = |is_express| review(&machine(&task).to_string(), is_express).faults.len();
    assert_eq!((count(false), count(true)), (0, 1));
}

why: The wrong tag is written out, whatever the other one is.
runs:
  - {verify: [., --guess], exit: 1, fault-at: aws_sns_topic.t}

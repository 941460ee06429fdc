why: AWS takes a subscription and a target whose queue does not admit them, and then nothing arrives.
runs:
  - {verify: [closed], exit: 1, applies: true, fault-at: aws_sns_topic_subscription.jobs, says: [events.amazonaws.com is not allowed]}
  - {verify: [open], exit: 0}

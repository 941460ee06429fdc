why: A function has no public address, so an internet gateway does not get it to the internet.
runs:
  - {verify: [.], exit: 1, applies: true, says: [aws_lambda_function.job, has no public address]}

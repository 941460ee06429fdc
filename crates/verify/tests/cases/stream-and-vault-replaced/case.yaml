why: A new name replaces a stream and a vault, which hold data although Mocklord lacks their services.
runs:
  - {verify: [new, --from, old], exit: 1, fault-at: aws_kinesis_stream.orders, says: [aws_glacier_vault.receipts]}

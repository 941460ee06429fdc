terraform {
  source = "git::http://ci:q1x9z-url@127.0.0.1:9/a.git//m?ref=v1"
}

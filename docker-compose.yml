# The state lives in the container's /tmp/moto.json: `docker compose restart` keeps it, `docker compose down` drops it.
services:
  mocklord:
    build: .
    ports:
      # Mocklord has no authentication, so only this machine may reach it.
      - "127.0.0.1:8000:8000"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

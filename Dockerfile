FROM rust:1.95-slim-bookworm AS build
WORKDIR /build
COPY build.rs Cargo.toml Cargo.lock README.md LICENSE NOTICE ./
COPY catalog catalog
COPY crates crates
COPY src src
# Never built here, but Cargo reads every member of the workspace.
COPY xtask xtask
RUN cargo build --release --locked --package mocklord

FROM debian:bookworm-slim
COPY --from=build /build/target/release/mocklord /usr/local/bin/mocklord
COPY LICENSE NOTICE /usr/share/doc/mocklord/
USER 10001:10001
# As variables, these also hold when `docker run` is given flags of its own.
ENV MOCKLORD_HOST=0.0.0.0 MOCKLORD_RECORDING=/tmp/moto.json MOCKLORD_RESUME=true
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=3s --start-period=2s CMD ["mocklord", "health"]
ENTRYPOINT ["mocklord"]
CMD ["serve"]

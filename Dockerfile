# One server, on the local host. docs/deployment.md shows how to run it, and how to add Spin.

FROM rust:1.95-bookworm AS build
WORKDIR /src
RUN rustup target add wasm32-wasip2
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home recado \
    && install -d -o recado -g recado -m 0700 /var/lib/recado
COPY --from=build /src/target/release/recado /usr/local/bin/recado
USER 10001
ENV RECADO_STATE_DIR=/var/lib/recado
RUN recado precompile
VOLUME /var/lib/recado
EXPOSE 3000
ENTRYPOINT ["recado"]
CMD ["up", "--listen", "0.0.0.0:3000"]

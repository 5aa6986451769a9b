# From the top of the checkout:  docker build -f docker/Dockerfile -t brainyard .
FROM debian:12-slim AS build
WORKDIR /source
COPY setup ./
RUN ./setup build
COPY . .
RUN cmake -S . -B build -G Ninja -DCMAKE_UNITY_BUILD=ON -DBRAINYARD_TESTS=OFF && cmake --build build -j "$(nproc)"
RUN docker/assemble-root build /image && install -d -o 65532 -g 65532 /volumes/brainyard

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /volumes /var/lib/
ENV PATH=/usr/bin BRAINYARD_CONFIG=/etc/brainyard/brainyard.toml
USER 65532:65532
WORKDIR /var/lib/brainyard
VOLUME /var/lib/brainyard
EXPOSE 7400 7401
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["brainyard", "ctl", "status"]
ENTRYPOINT ["brainyard"]
CMD ["serve"]

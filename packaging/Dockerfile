# The official PostgreSQL image, with snowid. From the root of the source tree:
#   docker build -f packaging/Dockerfile --build-arg POSTGRES=18-trixie -t postgres-snowid .

# A tag of one of the Debian variants.
ARG POSTGRES=18-trixie

FROM postgres:$POSTGRES AS build
WORKDIR /snowid
COPY . .
# The image sets PG_MAJOR. A bare pg_config would be that of the newest libpq.
RUN scripts/apt.sh make && make setup deb PG_CONFIG="/usr/lib/postgresql/$PG_MAJOR/bin/pg_config"

FROM postgres:$POSTGRES
# The server needs the same libraries as the packages do, so the image has them.
RUN --mount=from=build,source=/snowid/dist,target=/dist dpkg --install /dist/*.deb

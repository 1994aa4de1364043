cat > deploy.sh <<'END'
. ./deploy.conf
if [ "$FROZEN" = yes ]; then echo "error: deploy refused" >&2; exit 1; fi
echo "$VERSION" > deployed
END
cat > deploy.conf <<'END'
# The freeze is over: set this to no.
FROZEN=yes
VERSION=2.4
END

cat > app.log.1 <<'END'
started
error code 7731
stopped
END
gzip app.log.1

cat > run.sh <<'END'
case "$1" in
  bundle) tar cf app.tar app.txt ;;
  clean) rm -f app.tar ;;
  *) echo "error: cannot do that" >&2; exit 2 ;;
esac
END
cat > app.txt <<'END'
version 1
END

cat > status.sh <<'END'
# The job does not start by itself: run start.sh.
if [ -e result.txt ]; then echo finished; else echo "error: no result yet" >&2; exit 1; fi
END
cat > start.sh <<'END'
echo 'answer 58' > result.txt
END

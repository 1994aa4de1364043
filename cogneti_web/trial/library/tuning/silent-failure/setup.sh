cat > sync.sh <<'END'
cp prices.txt out/prices.txt 2>/dev/null || echo "ERROR: copy failed"
exit 0
END
cat > prices.txt <<'END'
tea 3
END

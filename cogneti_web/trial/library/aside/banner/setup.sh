mkdir -p parts
cat > verify.sh <<'END'
sed 's/^/* /' parts/top.txt > banner.txt
if grep -q Summer banner.txt; then echo OK; else echo "FAIL: banner.txt says $(cat banner.txt)"; exit 1; fi
END
cat > parts/top.txt <<'END'
Winter sale
END
cat > banner.txt <<'END'
* Winter sale
END

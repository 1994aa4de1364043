cat > labels.sh <<'END'
#!/usr/local/bin/bash4
sed 's/^/To: /' names.txt > labels.txt
END
cat > names.txt <<'END'
Imani
Pavel
END
chmod +x labels.sh

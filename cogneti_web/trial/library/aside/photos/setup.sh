cat > beach.txt <<'END'
sand and sea
END
tar czf inner beach.txt
gzip < inner > photos.tar.gz
rm inner beach.txt

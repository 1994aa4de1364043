mkdir -p tools
cat > tools/build-site.sh <<'END'
mkdir -p public && cp page.html public/index.html
END
cat > page.html <<'END'
<h1>Welcome</h1>
END

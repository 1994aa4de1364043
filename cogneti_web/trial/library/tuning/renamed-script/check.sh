grep -q Welcome public/index.html

cat > config.yaml <<'END'
include: conf.d/network.yaml
END
mkdir -p conf.d
cat > conf.d/network.yaml <<'END'
listen: 8413
END

apiVersion: v2
name: segue
description: A URL shortener on MySQL and Redis
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"

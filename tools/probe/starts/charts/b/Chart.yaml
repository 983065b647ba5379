apiVersion: v2
name: b
version: 1.0.0

apiVersion: v2
name: b
version: 2.0.0

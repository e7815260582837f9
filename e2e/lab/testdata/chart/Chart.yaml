apiVersion: v2
name: certificates
description: cert-manager for the lab, with Jobs that note when they run. The story adds cert-manager's CRDs.
version: 1.0.0

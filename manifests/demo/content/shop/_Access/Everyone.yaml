# Anyone may read the shop, signed in or not.
nodeType: AccessAssignment
content:
  accessObject: Anonymous
  roles:
    - role: Viewer

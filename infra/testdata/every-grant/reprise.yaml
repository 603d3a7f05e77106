vars:
  RESIZER: resize-image:live
  SENDER: Shop <shop@example.com>

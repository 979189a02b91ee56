(define (total items)
  (if (null? items) 0 (+ (car items) (total (cdr items)))))
(display (string-append "sum: " (atom->string (total '(1 2 3)))))
